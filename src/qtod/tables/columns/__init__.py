"""What each column holds, judged from its header and its cells."""
