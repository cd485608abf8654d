"""Tables: their cells, their header, and what each column means."""
