"""Array helpers that know no method."""
