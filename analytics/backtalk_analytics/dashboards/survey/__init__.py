"""The dashboard of questionnaires."""
