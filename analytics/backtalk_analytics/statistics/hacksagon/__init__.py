"""The figures of Hacksagon."""
