"""Finding and decoding pictures, and computing features from them."""
