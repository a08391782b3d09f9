"""One number, date or time, as a cell or a user spells it."""
