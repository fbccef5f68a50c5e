"""Setting Gatepost up, and checking that it is."""
