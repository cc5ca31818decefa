---
__production_turns: >-
  {{ __production_order.canaries | product(['runbook_canary']) | list + __production_order.rest | product(['runbook_rest']) | list }}
