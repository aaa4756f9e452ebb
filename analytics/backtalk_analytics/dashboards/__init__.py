"""One package for each analysis: its questions, and how its figures answer them."""
