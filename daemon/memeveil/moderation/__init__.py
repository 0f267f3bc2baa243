"""A moderator's files: labelled folders, reports, proposals and exports."""
