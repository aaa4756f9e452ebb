"""Cards and dice as they were really drawn, judged against luck."""
