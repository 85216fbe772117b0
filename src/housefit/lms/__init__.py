"""What each LMS calls things: download layouts, sheets and exports."""
