"""E-mail: single mails, mailboxes, and folders of them."""
