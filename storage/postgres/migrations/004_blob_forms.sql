-- The tables stay as they are. Blobs have forms from now on that earlier releases cannot read, and the number keeps those out.
SELECT;
