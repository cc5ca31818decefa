---
minor_changes:
  - >-
    node_image shows why its build pod cannot start, and warns (``addresses_declared``) before the build.
  - >-
    node_join stops waiting for a host whose install has failed, or whose request it can never approve. The failure's
    code is then ``join_failed``, not ``timeout``.
  - >-
    New guard. node_join never approves an address that a Node only reports if it is another node's or host's, a
    virtual IP, or in the service or pod network. If it is the host's own, give it in ``ips``.
  - >-
    New guard. node_image stops for a host name over 63 characters (``host_name``), and for a host that gets no
    address in an IP version of the cluster or of its DNS server (``address_families``). Name the check in ``skip_checks``
    to override it.
bugfixes:
  - >-
    node_image starts a build again when oc loses the build pod's output ("unexpected end of JSON input").
  - >-
    node_image gives the installer's reason for a failed build on OpenShift 4.17, and no longer waits ten minutes
    after an error in the settings.
  - >-
    The short network settings (``ip``, ``dns``, ``bond``, ``vlan``) no longer turn IPv6 off on dual-stack and IPv6
    clusters. An image that was built so is built again.
  - >-
    node_join approves the serving certificate of a DHCP host that also has a static card, or whose second address
    on a dual-stack cluster was not given.
  - >-
    node_join approves a node's later serving requests. A host has joined only when its certificate covers all the
    addresses of its Node.
  - >-
    An image server that node_boot uses again keeps serving for ``serve_minutes`` from then.
