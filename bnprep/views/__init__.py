"""Pictures drawn from reports: `content` says what to show, and `terminal` and `page` draw it."""
