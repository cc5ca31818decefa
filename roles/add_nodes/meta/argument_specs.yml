---
argument_specs:
  main:
    short_description: Add on-premises nodes from an ISO
    description:
      - Checks the machines, builds one image, boots the hosts side by side, approves their certificates, and ejects
        and deletes the image once all are Ready. A host that has joined or is still installing is never booted again.
      - The install erases the partition table of every local disk that has one, whatever C(root_device_hints) says.
        Before the run, disconnect each disk whose data you need.
    options: &options
      add_nodes_hosts:
        description: The hosts, each with the options of C(hosts) in M(runbook.openshift.node_image). The playbook
          changes only clusters that give this or a file.
        type: list
        elements: dict
      add_nodes_csv:
        description: Or a CSV of them.
        type: path
      add_nodes_csv_ignore:
        description: The titles of that CSV's columns that are not to be read, warned of or refused.
        type: list
        elements: str
      add_nodes_config:
        description: Or a C(nodes-config.yaml).
        type: path
      add_nodes_defaults:
        description: Settings for every host, such as the BMCs' user and password.
        type: dict
      add_nodes_dest:
        description: The image's file. C(images/<host>.iso) unless set.
        type: str
      add_nodes_keep_image:
        description: Whether the image, which holds the cluster's pull secret, stays once all hosts have joined.
        type: bool
        default: false
      add_nodes_web_server:
        description: A web server of yours to copy the image to, in place of serving it from here. It has the
          inventory's C(host), the C(folder) there, and that folder's C(url), which must not list its files.
        type: dict
      add_nodes_only_hosts:
        description: The names of the hosts to add. Without it, all listed hosts are added.
        type: list
        elements: str
        default: []
      add_nodes_boot_again:
        description: Hosts whose install has failed, and is to start over. Give it for one run only.
        type: list
        elements: str
        default: []
      add_nodes_image:
        description: More options of M(runbook.openshift.node_image), such as C(ssh_key) or C(pxe).
        type: dict
        default: {}
      add_nodes_boot:
        description: More options of M(runbook.openshift.node_boot), such as C(serve_port).
        type: dict
        default: {}
      add_nodes_join:
        description: More options of M(runbook.openshift.node_join), such as C(monitor).
        type: dict
        default: {}
      add_nodes_skip_checks:
        description: The ids of preconditions that are not to stop the change.
        type: list
        elements: str
        default: []
      add_nodes_wait_timeout:
        description: The seconds that each step may wait.
        type: int
        default: 4200
  steps:
    short_description: Take the changing steps alone
    description:
      - The role C(declared_state) includes this, once to plan and once to apply.
    options: *options
