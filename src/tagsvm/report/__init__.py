"""Tables, figures and the reviewer's page: records in, the bytes of each file out."""
