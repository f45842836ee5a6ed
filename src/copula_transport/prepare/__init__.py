"""The recipe: all that is done to series before they are ranked."""
