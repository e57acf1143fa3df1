"""What voters observe on a page without consulting any election."""
