"""Reading a request against one table: which columns, values and rows its words mean."""
