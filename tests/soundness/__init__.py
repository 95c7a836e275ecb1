"""The soundness campaign: hard models from seeds, judged by oracles that share no code with rlstab.

A judge fails by an assertion. docs/development.md says how to run the campaign.
"""
