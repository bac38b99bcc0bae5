"""Rows and columns, helpdesk exports among them, in any container."""
