"""What the commands share: their flags, their messages and their exit."""
