<?php
// Comes before each of the other scripts, and gives it its question and a way to answer.
$ask = json_decode($question, true);
$answer = function ($value) use ($mark) {
    echo "\n", $mark, json_encode($value, JSON_PARTIAL_OUTPUT_ON_ERROR), "\n";
};
