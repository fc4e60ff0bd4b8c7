"""Generated data: the demo collection, and rehearsals of the official downloads."""
