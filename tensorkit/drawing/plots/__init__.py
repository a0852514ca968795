"""Line plots as PNG images, with NumPy alone, since a browser's Python may lack matplotlib.

They are not SVG because nbval compares that byte for byte, and a loss's last digits differ between machines.
"""
