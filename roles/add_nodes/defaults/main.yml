---
add_nodes_keep_image: false
add_nodes_boot_again: []
add_nodes_only_hosts: []
add_nodes_image: {}
add_nodes_boot: {}
add_nodes_join: {}
add_nodes_skip_checks: []
add_nodes_wait_timeout: 4200
add_nodes_dest: "images/{{ inventory_hostname }}.iso"
