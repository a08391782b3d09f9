"""Running a query: the rows and exact figures that a reply may state."""
