"""A question answered from sessions: past ones by `ask`, coming ones by `watch`."""
