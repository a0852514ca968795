"""Running a class: links, checking an installation, keeping work, reports and assignments."""
