"""The work of the rows, as a user of each Python peer would write it."""
