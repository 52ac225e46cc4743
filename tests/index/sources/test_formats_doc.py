"""What docs/formats.md promises."""

import re

from prcite_index.sources import payload
from prcite_index.sources.parsing import as_json
from tests.builders import ROOT

DOC = (ROOT / "docs" / "formats.md").read_text("utf-8")
URL = "https://github.com/acme/relay/pull/12"
SAID = {"author": {"login": "rev-a"}, "authorAssociation": "MEMBER", "includesCreatedEdit": False, "reactionGroups": []}
AS_GH_WRITES = {
    "number": 12,
    "id": "PR_kwDOAAAAAM4AAAAM",
    "url": URL,
    "title": "Retry on timeout",
    "body": "Send it again.",
    "author": {"id": "U_kgDOAAAAAQ", "is_bot": False, "login": "dev-a", "name": "Ada Okafor"},
    "state": "MERGED",
    "isDraft": False,
    "createdAt": "2024-01-02T00:00:00Z",
    "updatedAt": "2024-01-06T00:00:00Z",
    "closedAt": "2024-01-05T00:00:00Z",
    "mergedAt": "2024-01-05T00:00:00Z",
    "mergedBy": {"id": "U_kgDOAAAAAg", "is_bot": False, "login": "rev-b", "name": ""},
    "mergeCommit": {"oid": "ab12" * 10},
    "baseRefName": "main",
    "headRefName": "retry",
    "headRefOid": "cd34" * 10,
    "additions": 9,
    "deletions": 2,
    "changedFiles": 1,
    "files": [{"path": "src/retry.py", "additions": 9, "deletions": 2}],
    "labels": [{"id": "LA_kwDOAAAAAQ", "name": "bug", "description": "", "color": "d73a4a"}],
    "milestone": {"number": 3, "title": "1.4", "description": "", "dueOn": None},
    "assignees": [{"id": "U_kgDOAAAAAQ", "login": "dev-a", "name": "Ada Okafor"}],
    "reviewRequests": [{"__typename": "User", "login": "rev-c"}],
    "closingIssuesReferences": [
        {
            "id": "I_kwDOAAAAAQ",
            "number": 7,
            "repository": {"id": "R_kgDOAAAAAQ", "name": "relay", "owner": {"id": "O_kgDOAAAAAQ", "login": "acme"}},
            "url": "https://github.com/acme/relay/issues/7",
        }
    ],
    "comments": [
        SAID | {"id": "IC_kwDO", "body": "Why?", "createdAt": "2024-01-03T00:00:00Z", "url": f"{URL}#issuecomment-5"}
    ],
    "reviews": [
        SAID
        | {"id": "PRR_kwDO", "body": "", "state": "APPROVED", "submittedAt": "2024-01-04T00:00:00Z"}
        | {"commit": {"oid": "cd34" * 10}}
    ],
}


def test_the_gh_recipe_fills_the_record(one):
    recipe = DOC[DOC.index("gh pr list --repo") :].replace("\\\n", "")
    fields = re.search(r"--json (\S+)", recipe)[1].split(",")
    pull = one([{name: AS_GH_WRITES[name] for name in fields}])
    record = as_json(pull)
    not_in_the_recipe = {"checks", "commits", "code_comments", "pushes", "former_titles"}
    stated_in_prose = {"revision", "reverts", "stack"}
    assert {key for key, value in record.items() if not value} == not_in_the_recipe | stated_in_prose
    assert (record["repo"], record["outcome"], record["approvers"]) == ("acme/relay", "merged", ["rev-a"])
    assert (record["closes"], record["files"], record["milestone"]) == (["#7"], ["src/retry.py"], "1.4")
    assert pull.comments[0].anchor == "issuecomment-5"
    assert all((pull.node_id, pull.head_commit, pull.assignees, pull.requested_reviewers))


def test_the_limits_are_the_codes():
    stated = re.findall(r"^\| [^|]+ \| (\d+)[^|]* \|", DOC[DOC.index("## Limits") :], re.M)
    assert [int(number) for number in stated] == [
        payload.RECORD_LIMIT // payload.MB,
        payload.WHOLE_FILE_LIMIT // payload.MB,
        payload.JSON_DEPTH_LIMIT,
        payload.HTML_DEPTH_LIMIT,
        payload.ARCHIVE_DEPTH_LIMIT,
        payload.EXPANSION_LIMIT,
        payload.EXPANSION_ALLOWANCE // payload.MB,
        payload.JUNK_LIMIT // 1000,
        payload.PAGE_PARTS_LIMIT // 10**6,
    ]
