"""schemathesis sends what the OpenAPI document allows, and what it does not, to a gateway with something in it."""

import subprocess
from pathlib import Path

from command import LFBENCH
from deployment import Deployment, ended, submit

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_request_is_a_server_error_and_answers_match_the_document(scene, postgres, tmp_path):
    with Deployment(tmp_path, {"LFBENCH_DATABASE_URL": postgres.new_database()}) as lab:
        lab.lab.upload_scene("a", scene, views="1x3", window="32x32")
        lab.define(name="a", scenes=["a"], bpp=[1, 2], anchors={"anchor": {"codec": "x265"}})
        submission = submit(lab.lab, "a", sparse={"codec": "x265", "step": 2})
        ended(lab.lab, submission)
        known = {"path.name": "a", "path.submission_id": submission, "path.job_key": next(lab.lab.jobs(submission)).key}
        (tmp_path / "known.toml").write_text("[parameters]\n" + "".join(f'"{k}" = "{v}"\n' for k, v in known.items()))
        (tmp_path / "none.toml").write_text("")
        # Revoking the key in use, or deleting the submission, would turn the rest of a run into 401s and 404s.
        for config, left_out in (("known.toml", "^(delete_submission|revoke_key)$"), ("none.toml", "^revoke_key$")):
            arguments = [
                *(Path(LFBENCH).with_name("schemathesis"), "--config-file", config, "run", f"{lab.url}/openapi.json"),
                *("--header", f"Authorization: Bearer {lab.key}", "--checks", CHECKS, "--seed", "1"),
                *("--max-examples", "15", "--phases", "examples,coverage,fuzzing"),
                *("--exclude-operation-id-regex", left_out, "--suppress-health-check", "all"),
            ]
            done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=400)
            assert done.returncode == 0, done.stdout[-6000:] + done.stderr
        assert "Traceback" not in lab.gateway.log.read_text()
