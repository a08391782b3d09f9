"""The promise: a query says only what the user did, and a reply only what the table does."""
