"""What the service keeps beside the tenants: tokens and reports."""
