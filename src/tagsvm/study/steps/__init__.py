"""One module a rule of the workflow. Each reads its inputs, calls the method and stores the result."""
