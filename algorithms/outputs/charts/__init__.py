"""The report's charts, as plotly figures. Each draws a bounded sample, so a report's size has a ceiling."""
