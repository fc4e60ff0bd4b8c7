"""Tools for working on tagsvm. They are not installed with it: run them from the top of the checkout."""
