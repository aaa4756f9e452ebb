"""The dashboard of Hacksagon."""
