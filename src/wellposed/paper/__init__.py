"""The experiments that the paper lacks. Each module measures, tabulates and draws one."""
