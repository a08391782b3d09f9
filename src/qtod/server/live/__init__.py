"""Tables that change while they are served: the owner's file, with the edits made through the API laid over it."""
