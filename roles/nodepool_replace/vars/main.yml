---
# Its own owner, so that a list that does not have it never prunes it.
__nodepool_replace_given:
  name: "{{ nodepool_replace_name | default('') }}"
  replaces: "{{ nodepool_replace_pool | default('') | trim }}"
  instance_type: "{{ nodepool_replace_instance_type | default('') }}"
  owner: nodepool_replace
__nodepool_replace_new_pool: "{{ __nodepool_replace_given | combine(nodepool_replace_settings) }}"
