"""Picking, placing, joining and rearranging elements."""
