---
on_premises:
  hosts:
    factory:
      openshift_kubeconfig: ~/.kube/factory
      add_nodes_defaults:
        redfish: {username: admin, password: "{{ bmc_password }}"}
      add_nodes_hosts:
        - hostname: worker-3
          mac: "52:54:00:aa:00:03"
          ip: 192.0.2.13
          redfish: {address: bmc-3.example}
