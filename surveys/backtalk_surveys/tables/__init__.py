"""Forms, answers and interview notes in a study's export and import."""
