"""The figures of Zone of Gates."""
