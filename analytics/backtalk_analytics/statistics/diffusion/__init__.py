"""How facts spread among the seats."""
