"""From a message and the conversation's state to a request that can be trusted."""
