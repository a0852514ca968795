"""The names that course sites give to what learners hand in. The learners here are made up."""

RECEIPT = (
    "Name: {name} ({user})\r\nAssignment: {assignment}\r\nDate Submitted: Monday, January 5, 2026 10:15:00 AM EST\r\n"
    "Current Grade: Needs Grading\r\n\r\nSubmission Field:\r\nName: not this one\r\n\r\nFiles:\r\n"
)


def canvas(name, user, *attempts):
    """Each attempt is a dict of files, the oldest first. The files' ids pass from five digits to six."""
    files, seen = {}, []
    for file, content in (item for attempt in attempts for item in attempt.items()):
        stem, _, suffix = file.rpartition(".")
        again = f"-{seen.count(file)}" if file in seen else ""
        files[f"{name}_{user}_{99999 + len(seen)}_{stem}{again}.{suffix}"] = content
        seen.append(file)
    return files


def moodle(name, number, files, between="_/"):
    return {f"{name}_{number}_assignsubmission_file{between}{file}": content for file, content in files.items()}


def blackboard(name, user, *attempts, assignment="Week_1 views_2"):
    files = {}
    for day, attempt in enumerate(attempts, start=1):
        start = f"{assignment}_{user}_attempt_2026-01-{day:02}-10-15-00"
        if name:
            files[f"{start}.txt"] = RECEIPT.format(name=name, user=user, assignment=assignment).encode()
        files |= {f"{start}_{file}": content for file, content in attempt.items()}
    return files
