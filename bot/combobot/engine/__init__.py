"""The only importer of vizdoom: rules, WADs, launch and clean-up."""
