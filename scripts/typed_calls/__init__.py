"""Writes a typed C function for each row of the library's table of functions."""
