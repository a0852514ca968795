"""Reading a live tensor or array of any library, without changing it. Every topic builds on this."""
