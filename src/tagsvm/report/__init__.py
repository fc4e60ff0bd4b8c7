"""Tables, figures and the reviewer's page."""
