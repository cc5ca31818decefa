# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An instance in Oracle Cloud, which has no CD drive. The image is imported, and replaces its boot volume."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar

from .._core.dicts import Json, present
from .._core.errors import ApiError, InputError, RunbookError, needs, root_cause
from .._core.run import Run
from .boot_driver import Facts, Media
from .boot_waits import MachineWaits, progress
from .retries import trace_session

_TAG = "runbook-openshift-host"
# What our image is imported with. OCI replaces a boot volume only if the instance has the same.
_LAUNCH_OPTIONS = {"firmware": "UEFI_64", "boot_volume_type": "PARAVIRTUALIZED", "network_type": "PARAVIRTUALIZED"}
_UNFINISHED = ("ACCEPTED", "IN_PROGRESS", "CANCELING")
_SEE_REQUEST = "See that work request in OCI."
_SEE_INSTANCE = "See the instance's work requests in OCI."
_POLICIES = "Check oci.instance, oci.bucket and the user's policies."
_REMEDIES = {
    400: "See the tenancy's limits, and the conditions in Oracle's page 'Replacing a Boot Volume'.",
    401: "Check the user and the key in oci.config_file, and this machine's clock.",
    403: _POLICIES,
    404: _POLICIES,
    409: "Something else is at work on it. Run again when that has ended.",
}


class Oci:
    fetches: ClassVar[bool] = False

    def __init__(self, run: Run, settings: Json, hostname: str) -> None:
        with needs("oci"):
            import oci

        if missing := [name for name in ("instance", "bucket") if name not in settings]:
            raise InputError(
                f"oci lacks {' and '.join(missing)}", "Give that in the host's entry, or in host_defaults."
            )
        self._oci, self._run, self._settings, self._host = oci, run, settings, hostname
        self._id, self._bucket = settings["instance"].strip(), settings["bucket"].strip()
        self._image, self._waits = "", MachineWaits(run, hostname)
        with self._translating("sign in"):
            config = oci.config.from_file(
                **present({"file_location": settings.get("config_file"), "profile_name": settings.get("profile")})
            )
            core = present({"service_endpoint": settings.get("endpoint")})
            self._compute, self._network = (
                oci.core.ComputeClient(config, **core),
                oci.core.VirtualNetworkClient(config, **core),
            )
            self._requests = oci.work_requests.WorkRequestClient(config, **core)
            self._storage = oci.object_storage.ObjectStorageClient(
                config, **present({"service_endpoint": settings.get("storage_endpoint")})
            )
        for client in (self._compute, self._network, self._requests, self._storage):
            trace_session(client.base_client.session)

    def inspect(self) -> Facts:
        with self._translating("read the instance"):
            instance = self._compute.get_instance(self._id).data
            attached = self._compute.list_vnic_attachments(instance.compartment_id, instance_id=self._id).data
            macs = [
                self._network.get_vnic(each.vnic_id).data.mac_address
                for each in attached
                if each.lifecycle_state == "ATTACHED"
            ]
            ours = [image.id for image in self._images(instance)]
            return Facts(
                title=f"instance {instance.display_name}",
                macs=macs,
                # OCI gives the instance's own ID as a node's provider ID.
                uuids=[self._id],
                powered=instance.lifecycle_state == "RUNNING",
                media=ours,
                armed=_image_of(instance) not in ours,
                obstacle=self._obstacle(instance),
            )

    def identify(self) -> Facts:
        with self._translating("read the instance"):
            instance = self._compute.get_instance(self._id).data
        is_off = instance.lifecycle_state in ("STOPPED", "TERMINATED")
        return Facts(f"instance {instance.display_name}", [], [self._id], not is_off, [])

    def stop(self, *, force: bool) -> None:
        self._run.permit_write(f"a power-off to {self._id}")
        with self._translating("stop the instance"):
            self._compute.instance_action(self._id, "STOP" if force else "SOFTSTOP")

    def disks(self) -> list[str]:
        """The old boot volume is kept, and the install spares volumes that are attached by iSCSI."""
        with self._translating("read the volumes"):
            instance = self._compute.get_instance(self._id).data
            attached = self._oci.pagination.list_call_get_all_results(
                self._compute.list_volume_attachments, instance.compartment_id, instance_id=self._id
            ).data
        volumes = [each for each in attached if each.lifecycle_state == "ATTACHED" and each.attachment_type != "iscsi"]
        local = getattr(instance.shape_config, "local_disks", None) or 0
        return [
            "the new boot volume",
            *(each.display_name or each.volume_id for each in volumes),
            *(f"local disk {number + 1}" for number in range(local)),
        ]

    def upload(self, media: Media) -> str:
        self._run.permit_write(f"an image for {self._id}")
        with self._translating("import the image"):
            instance = self._compute.get_instance(self._id).data
            earlier = next((each for each in self._images(instance) if each.display_name == media.label), None)
            return str((earlier or self._import(instance, media)).id)

    def attach(self, shown: str) -> None:
        self._run.permit_write(f"an image for {self._id}")
        models = self._oci.core.models
        with self._translating("import the image"):
            instance = self._compute.get_instance(self._id).data
            self._waits.until(lambda: self._importing(instance.compartment_id, shown), _SEE_REQUEST)
            if not self._compute.list_compute_image_capability_schemas(image_id=shown).data:
                version = self._compute.list_compute_global_image_capability_schemas().data[0].current_version_name
                uefi = models.EnumStringImageCapabilitySchemaDescriptor(
                    source="IMAGE", values=["UEFI_64"], default_value="UEFI_64"
                )
                self._compute.create_compute_image_capability_schema(
                    models.CreateComputeImageCapabilitySchemaDetails(
                        compartment_id=instance.compartment_id,
                        image_id=shown,
                        compute_global_image_capability_schema_version_name=version,
                        schema_data={"Compute.Firmware": uefi},
                    )
                )
            self._compute.add_image_shape_compatibility_entry(shown, instance.shape)
            self._image = shown

    def start(self) -> None:
        """OCI stops the instance, replaces the volume, and returns the instance to the state that it had."""
        self._run.permit_write(f"a new boot volume for {self._id}")
        models = self._oci.core.models
        with self._translating("replace the boot volume"):
            compartment = self._compute.get_instance(self._id).data.compartment_id
            # An interrupted run may have begun the replacement.
            begun = [each.id for each in self._requests_of(compartment, self._id) if each.status in _UNFINISHED]
            for request in begun:
                self._follow(request)
            if not begun or _image_of(self._compute.get_instance(self._id).data) != self._image:
                source = models.UpdateInstanceSourceViaImageDetails(
                    image_id=self._image, is_preserve_boot_volume_enabled=True
                )
                answer = self._compute.update_instance(self._id, models.UpdateInstanceDetails(source_details=source))
                if request := answer.headers.get("opc-work-request-id"):
                    self._follow(request)
            self._waits.until(lambda: self._replacing("RUNNING", "STOPPED"), _SEE_INSTANCE)
            if self._compute.get_instance(self._id).data.lifecycle_state == "STOPPED":
                self._compute.instance_action(self._id, "START")
                self._waits.until(lambda: self._replacing("RUNNING"), _SEE_INSTANCE)

    def detach(self, shown: str) -> None:
        self._run.permit_write(f"the deletion of {shown}")
        with self._translating("delete the image"):
            image = self._compute.get_image(shown).data
            self._delete_object(image.display_name)
            if image.lifecycle_state != "DELETED":
                self._compute.delete_image(shown)

    def _obstacle(self, instance: Any) -> tuple[str, str] | None:
        if not instance.shape.startswith("VM."):
            return (
                f"has the shape {instance.shape}, and OCI replaces the boot volume only of a virtual machine",
                "Leave out oci for this host, and launch it from the image yourself.",
            )
        differences = [
            f"{name.replace('_', ' ')} {found}, not {wanted}"
            for name, wanted in _LAUNCH_OPTIONS.items()
            if (found := getattr(instance.launch_options, name, None)) not in (None, wanted)
        ]
        if differences:
            return (
                f"has other launch options than the image ({'; '.join(differences)})",
                "Launch it with UEFI firmware, a paravirtualized boot volume and paravirtualized networking.",
            )
        # The image that it was launched from may be gone.
        with suppress(self._oci.exceptions.ServiceError):
            source = _image_of(instance)
            if source and self._compute.get_image(source).data.operating_system == "Windows":
                return "runs Windows, whose boot volume OCI does not replace", "Launch it from a Linux image."
        return None

    def _importing(self, compartment: str, image: str) -> str | None:
        with self._translating("follow the import"):
            state = self._compute.get_image(image).data.lifecycle_state
            if state == "AVAILABLE":
                return None
            accounts = [self._unfinished(each.id) for each in self._requests_of(compartment, image)]
        if state not in ("IMPORTING", "PROVISIONING"):
            raise RunbookError(
                f"The imported image {image} is {state}", "See its work requests in OCI.", code="operation_failed"
            )
        return next(filter(None, accounts), f"the image is {state}")

    def _replacing(self, *wanted: str) -> str | None:
        with self._translating("follow the replacement"):
            instance = self._compute.get_instance(self._id).data
        if _image_of(instance) != self._image:
            return f"the instance is {instance.lifecycle_state}, with its old boot volume"
        return None if instance.lifecycle_state in wanted else f"the instance is {instance.lifecycle_state}"

    def _follow(self, request: str) -> None:
        self._waits.until(lambda: self._unfinished(request), _SEE_REQUEST)

    def _requests_of(self, compartment: str, resource: str) -> list[Any]:
        with self._if_permitted():
            return list(self._requests.list_work_requests(compartment, resource_id=resource).data)
        return []

    def _unfinished(self, request: str) -> str | None:
        """Where a work request stands, unless it has succeeded."""
        with self._translating("read a work request"), self._if_permitted():
            found = self._requests.get_work_request(request).data
            title = f"OCI's work request {request} ({found.operation_type})"
            if found.status in _UNFINISHED:
                return f"{title} is {progress(found.status, found.percent_complete)}"
            if found.status != "SUCCEEDED":
                errors = self._requests.list_work_request_errors(request).data
                reason = " ".join(f"{each.code}: {each.message}" for each in errors) or "no reason given"
                raise RunbookError(f"{title} is {found.status}: {reason}", _SEE_REQUEST, code="operation_failed")
        return None

    @contextmanager
    def _if_permitted(self) -> Iterator[None]:
        """Work requests take a policy of their own. Without it, the state of the image or instance has to do."""
        try:
            yield
        except self._oci.exceptions.ServiceError as error:
            if error.status not in (403, 404):
                raise

    def _delete_object(self, name: str) -> None:
        try:
            self._storage.delete_object(self._namespace, self._bucket, name)
        except self._oci.exceptions.ServiceError as error:
            if error.status != 404:
                raise

    @cached_property
    def _namespace(self) -> str:
        return str(self._storage.get_namespace().data)

    def _images(self, instance: Any) -> list[Any]:
        found = self._oci.pagination.list_call_get_all_results(self._compute.list_images, instance.compartment_id).data
        return [
            each
            for each in found
            if (each.freeform_tags or {}).get(_TAG) == self._host and each.lifecycle_state != "DELETED"
        ]

    def _import(self, instance: Any, media: Media) -> Any:
        models = self._oci.core.models
        with open(media.path or "", "rb") as file:
            self._storage.put_object(self._namespace, self._bucket, media.label, file)
        place = {"namespace_name": self._namespace, "bucket_name": self._bucket, "object_name": media.label}
        details = models.CreateImageDetails(
            compartment_id=instance.compartment_id,
            display_name=media.label,
            freeform_tags={_TAG: self._host},
            launch_mode="PARAVIRTUALIZED",
            image_source_details=models.ImageSourceViaObjectStorageTupleDetails(source_image_type="QCOW2", **place),
        )
        try:
            return self._compute.create_image(details).data
        except self._oci.exceptions.ServiceError as error:
            # It holds the pull secret, and without an image nothing would lead a later run to it.
            if error.status < 500:
                self._delete_object(media.label)
            raise

    @contextmanager
    def _translating(self, doing: str) -> Iterator[None]:
        errors = self._oci.exceptions
        try:
            yield
        except errors.ServiceError as error:
            cause = f"Could not {doing}: OCI answered {error.status} {error.code}: {error.message}"
            remedy = _REMEDIES.get(error.status, "Run again. If it stays, see the work requests in OCI.")
            raise ApiError(cause, remedy, code="oci_refused", status=error.status) from None
        except errors.ClientError as error:
            raise InputError(f"Could not {doing}: {error}", "Check oci.config_file and oci.profile.") from None
        except OSError as error:
            raise ApiError(
                f"Could not {doing}: no answer from OCI ({root_cause(error)})",
                "Check the region and the route.",
                code="unreachable",
            ) from None


def _image_of(instance: Any) -> str | None:
    """One that was launched from a boot volume has none."""
    return getattr(instance.source_details, "image_id", None)
