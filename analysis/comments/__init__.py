"""What raters wrote for the lead: comments, and reasons for "cannot rate"."""
