# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""An instance in Oracle Cloud, which has no CD drive. The image is imported, and replaces its boot volume."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar

from .._core.data import Json, present
from .._core.errors import ApiError, InputError, RunbookError, needs, root_cause
from .._core.run import Run
from .machine import Facts, Media

_TAG = "runbook-openshift-host"
_IMPORT_SECONDS = 3600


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
        self._image = ""
        with self._translating("sign in"):
            config = oci.config.from_file(
                **present({"file_location": settings.get("config_file"), "profile_name": settings.get("profile")})
            )
            core = present({"service_endpoint": settings.get("endpoint")})
            self._compute, self._network = (
                oci.core.ComputeClient(config, **core),
                oci.core.VirtualNetworkClient(config, **core),
            )
            self._storage = oci.object_storage.ObjectStorageClient(
                config, **present({"service_endpoint": settings.get("storage_endpoint")})
            )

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
            # OCI gives the instance's own ID as a node's provider ID.
            running, replaced = instance.lifecycle_state == "RUNNING", instance.source_details.image_id in ours
            return Facts(f"instance {instance.display_name}", macs, [self._id], running, ours, armed=not replaced)

    def attach(self, media: Media) -> str:
        self._run.permit_write(f"an image for {self._id}")
        models = self._oci.core.models
        with self._translating("import the image"):
            instance = self._compute.get_instance(self._id).data
            image = next(
                (each for each in self._images(instance) if each.display_name == media.label), None
            ) or self._import(instance, media)
            deadline = time.monotonic() + _IMPORT_SECONDS
            while (state := self._compute.get_image(image.id).data.lifecycle_state) != "AVAILABLE":
                if state not in ("IMPORTING", "PROVISIONING") or time.monotonic() > deadline:
                    raise RunbookError(
                        f"The import of {media.label} is {state}",
                        "See its work request in OCI.",
                        code="operation_failed",
                    )
                time.sleep(2)
            if not self._compute.list_compute_image_capability_schemas(image_id=image.id).data:
                version = self._compute.list_compute_global_image_capability_schemas().data[0].current_version_name
                uefi = models.EnumStringImageCapabilitySchemaDescriptor(
                    source="IMAGE", values=["UEFI_64"], default_value="UEFI_64"
                )
                self._compute.create_compute_image_capability_schema(
                    models.CreateComputeImageCapabilitySchemaDetails(
                        compartment_id=instance.compartment_id,
                        image_id=image.id,
                        compute_global_image_capability_schema_version_name=version,
                        schema_data={"Compute.Firmware": uefi},
                    )
                )
            self._compute.add_image_shape_compatibility_entry(image.id, instance.shape)
            self._image = str(image.id)
            return self._image

    def start(self) -> None:
        self._run.permit_write(f"a new boot volume for {self._id}")
        models = self._oci.core.models
        with self._translating("replace the boot volume"):
            source = models.UpdateInstanceSourceViaImageDetails(
                image_id=self._image, is_preserve_boot_volume_enabled=True
            )
            self._compute.update_instance(self._id, models.UpdateInstanceDetails(source_details=source))

    def detach(self, shown: str) -> None:
        self._run.permit_write(f"the deletion of {shown}")
        with self._translating("delete the image"):
            try:
                self._storage.delete_object(
                    self._namespace, self._bucket, self._compute.get_image(shown).data.display_name
                )
            except self._oci.exceptions.ServiceError as error:
                if error.status != 404:
                    raise
            self._compute.delete_image(shown)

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
            launch_mode="NATIVE" if instance.shape.startswith("BM.") else "PARAVIRTUALIZED",
            image_source_details=models.ImageSourceViaObjectStorageTupleDetails(source_image_type="QCOW2", **place),
        )
        return self._compute.create_image(details).data

    @contextmanager
    def _translating(self, doing: str) -> Iterator[None]:
        errors = self._oci.exceptions
        try:
            yield
        except errors.ServiceError as error:
            cause = f"Could not {doing}: OCI answered {error.status} {error.code}: {error.message}"
            raise ApiError(
                cause,
                "Check oci.instance, oci.bucket and the user's policies.",
                code="oci_refused",
                status=error.status,
            ) from None
        except errors.ClientError as error:
            raise InputError(f"Could not {doing}: {error}", "Check oci.config_file and oci.profile.") from None
        except OSError as error:
            raise ApiError(
                f"Could not {doing}: no answer from OCI ({root_cause(error)})",
                "Check the region and the route.",
                code="unreachable",
            ) from None
